biritz_add_tests(apps biritz_apps)
