"""One kind of result, shown as text, JSON or a page."""
