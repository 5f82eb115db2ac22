"""Close views of a hoop as a shot arrives, with the known outcome."""
