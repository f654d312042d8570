realign(scale, multiply, 0)
affine(multiply, { [i, j, k] -> [i, k, j] })
