biritz_add_pytests(cli)
