class bare::example {}
