type Defaults::Port = Integer[1, 65535]
