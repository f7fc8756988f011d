class bare::a::b {}
