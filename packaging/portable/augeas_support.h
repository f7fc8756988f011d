#pragma once

/// The lenses that lie beside this library, wherever it has been moved.
const char* portable_lens_directory(void);

/// As libselinux's `fgetfilecon` and `fsetfilecon`. Augeas replaces a file by a new one, which must get the old label.
int portable_get_label(int file, char** label);
int portable_set_label(int file, const char* label);
