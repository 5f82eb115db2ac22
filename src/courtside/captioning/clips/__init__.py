"""What the models that read only clip features share."""
