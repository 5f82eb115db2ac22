"""What people look at: pages, overlays and the closing summary."""
