"""Makes the README's picture from the slides in outputs/. Needs poppler."""

import io
import subprocess
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent
HANDOUT = DOCS.parent / "outputs" / "course" / "handout.pdf"
TITLES = (
    "One line separates the cats from the dogs",
    "A hidden layer solves XOR",
    "Each hidden unit adds one bend",
    "Between two hidden layers stands",
    "One network folds the input",
    "A gradient is the product of the slopes",
)
COLUMNS, GAP = 3, 8


def picture(page: int) -> Image.Image:
    command = ["pdftoppm", "-r", "96", "-png", "-f", str(page), "-l", str(page), HANDOUT]
    return Image.open(io.BytesIO(subprocess.check_output(command)))


pages = subprocess.check_output(["pdftotext", HANDOUT, "-"], text=True).split("\f")
slides = [picture(next(n for n, text in enumerate(pages, 1) if title in text)) for title in TITLES]
width, height = (side + GAP for side in slides[0].size)
sheet = Image.new("RGB", (GAP + COLUMNS * width, GAP + len(slides) // COLUMNS * height), "#d0d4da")
for n, slide in enumerate(slides):
    sheet.paste(slide, (GAP + n % COLUMNS * width, GAP + n // COLUMNS * height))
sheet.save(DOCS / "slides.png", optimize=True)
