# The tests of OpenCL.
