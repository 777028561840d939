"""What a figure's model is made from. This folder ships to the browser whole."""
