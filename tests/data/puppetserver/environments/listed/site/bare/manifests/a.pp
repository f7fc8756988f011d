class bare::a {}
