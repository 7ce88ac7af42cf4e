import io

from PIL import Image

from ui.photos.loaded import load


def loaded_photo(size=(400, 300)):
    file = io.BytesIO()
    Image.new("RGB", size, (190, 140, 120)).save(file, "JPEG")
    return load("skin.jpg", file.getvalue())
