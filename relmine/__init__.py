"""relmine finds association rules straight from a relational database. Start with `relmine.connect`."""

import lazy_loader

# The public names are listed in __init__.pyi, where editors find them. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
