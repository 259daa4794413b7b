"""Writes one page as a PNG file and, through Pillow's libtiff, in each coding of fax."""
import numpy as np
from PIL import Image

# Runs of every length that has a code, then edges that drift, vanish and appear.
runs = [*range(64), *range(64, 2624, 64)]
page = np.ones((len(runs) + 40, 5200), bool)
for row, run in enumerate(runs):
    page[row, run : 2 * run + 1] = False
random = np.random.default_rng(0)
for row in range(len(runs), len(page)):
    page[row, :90] = np.roll(page[row - 1, :90], random.integers(-3, 4)) ^ (random.random(90) < 0.03)

picture = Image.fromarray(page)
picture.save("fax.png", optimize=True)
PHOTOMETRIC, FILL_ORDER, T4_OPTIONS = 262, 266, 292
for name, compression, tags in [
    ("runs", "tiff_ccitt", {PHOTOMETRIC: 1}),
    ("group3", "group3", {PHOTOMETRIC: 1}),
    ("group3-filled", "group3", {PHOTOMETRIC: 0, T4_OPTIONS: 4}),
    ("group3-2d-reversed", "group3", {PHOTOMETRIC: 0, T4_OPTIONS: 5, FILL_ORDER: 2}),
    ("group4", "group4", {PHOTOMETRIC: 0}),
]:
    picture.save(f"fax-{name}.tif", compression=compression, tiffinfo=tags)
