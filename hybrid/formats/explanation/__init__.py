"""Explanations as text, data, pictures and a page. `results` chooses among them."""
