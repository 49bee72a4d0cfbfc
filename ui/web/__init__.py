"""The page. Gradio serves it; everything that it shows is rendered here, in Python."""
