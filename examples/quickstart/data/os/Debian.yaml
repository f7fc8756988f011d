website::account: www-data
