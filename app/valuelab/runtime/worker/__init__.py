"""What the figures' worker runs. This folder ships to the browser whole."""
