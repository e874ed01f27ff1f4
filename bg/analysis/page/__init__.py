"""A review as one web page. `writer.py` fills the template, `page.html`, from the other modules."""
