demo::greeting: from the module
