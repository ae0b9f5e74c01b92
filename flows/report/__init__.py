"""The HTML pages, report.html and explore.html. Each is one self-contained file that identifies no guest."""
