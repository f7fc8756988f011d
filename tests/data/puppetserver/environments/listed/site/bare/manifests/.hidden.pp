class bare::hidden {}
