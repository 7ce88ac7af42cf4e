"""Photos on their way into the window, and the view that zooms and pans them."""
