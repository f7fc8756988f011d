website::port: 8080
website::pages:
  index: Welcome to the puppet theatre
  programme: Tonight, The Love Suicides at Sonezaki
