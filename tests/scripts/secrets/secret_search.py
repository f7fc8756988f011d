"""Finds marked secrets in bytes: plain, in base 64 at any alignment, and within compressed data."""

import base64
import re
import zlib

DEEPEST_NESTING = 3
GZIP_OR_ZLIB = re.compile(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]")
BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]{24,}")
LINE_BREAK = re.compile(rb"(?:\s|\\+[nr])+")


def base64_forms(secret):
    """The digits that depend on the secret alone, after 0, 1 and 2 other bytes."""
    for shift in range(3):
        digits = base64.b64encode(bytes(shift) + secret)
        yield digits[(0, 2, 3)[shift]:(shift + len(secret)) * 4 // 3]


def inflated(data):
    for start in GZIP_OR_ZLIB.finditer(data):
        try:
            yield zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(memoryview(data)[start.start():], 1 << 26)
        except zlib.error:
            continue


def encoded_archives(data):
    for run in BASE64_RUN.findall(data):
        decoded = base64.b64decode(run[:len(run) // 4 * 4])
        if GZIP_OR_ZLIB.match(decoded):
            yield decoded


def layers(data, depth=DEEPEST_NESTING):
    """`data` without its line breaks, and then the same of all that is compressed within it."""
    joined = LINE_BREAK.sub(b"", data)
    yield joined
    for inner in (*inflated(data), *encoded_archives(joined)) if depth > 0 else ():
        yield from layers(inner, depth - 1)


def found_in(data, secrets):
    texts = list(layers(data))
    return {secret for secret in secrets
            if any(form in text for form in (secret, *base64_forms(secret)) for text in texts)}


def holds(data, secret):
    return bool(found_in(data, [secret]))
