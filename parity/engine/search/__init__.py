"""Find inputs on which a port and its reference differ, and shrink them."""
