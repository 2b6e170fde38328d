"""The slides as a PowerPoint file. python-pptx opens and saves it, and is imported only then."""
