class defaults ($shadowed = true) {}
