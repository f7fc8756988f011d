# One resource that reads a fact: the cost of starting up.
notify { 'family': message => "This is ${facts['os']['family']}" }
