"""Running frozen networks on a device, in the quickest safe precision."""
