"""Collects the PNG decoder alone. The package loads its sixty codecs by name, and they come to 80 MB."""

hiddenimports = ["imagecodecs._spng", "imagecodecs._shared", "imagecodecs._shared_cython"]
