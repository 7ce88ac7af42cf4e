import io

import pypdf


def pages(data):
    """Each page's text, on one line."""
    return [
        " ".join(page.extract_text().split()) for page in pypdf.PdfReader(io.BytesIO(data)).pages
    ]


def text(data):
    return " ".join(pages(data))


def picture_count(data):
    return sum(len(page.images) for page in pypdf.PdfReader(io.BytesIO(data)).pages)
