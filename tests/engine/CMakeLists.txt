biritz_add_tests(engine biritz_test_support hwy::hwy)
