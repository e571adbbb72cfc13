"""Compare numbers, nested values and printed text. It reads no file and knows no regression."""
