biritz_add_pytests(python)
