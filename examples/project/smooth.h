/* Moves each inner cell of a grid towards the mean of its four neighbours. */
void smooth(int n, double from[n][n], double to[n][n]);
