notice(1)
class broken::loose {}
