"""The icon in each system's format."""

from pathlib import Path

from PIL import Image

from project import RESOURCES

SIZES = (16, 24, 32, 48, 64, 128, 256)


def ico(folder: Path) -> Path:
    _icon().save(path := folder / "regscope.ico", sizes=[(size, size) for size in SIZES])
    return path


def icns(folder: Path) -> Path:
    _icon().save(path := folder / "regscope.icns")
    return path


def hicolor(theme: Path) -> None:
    for size in SIZES:
        folder = theme / f"{size}x{size}" / "apps"
        folder.mkdir(parents=True)
        _icon().resize((size, size), Image.Resampling.LANCZOS).save(folder / "regscope.png")


def _icon() -> Image.Image:
    with Image.open(RESOURCES / "icon.png") as image:
        return image.copy()
