class broken::keys ($a = { a => 1, a => 2 }) {}
