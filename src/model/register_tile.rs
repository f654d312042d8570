//! The shape of a contraction's register tile.

/// With this many tiles along a row, its ragged end no longer matters.
const MANY_TILES: usize = 4;
/// The heights that are worth a try.
pub const ROWS: [usize; 8] = [2, 3, 4, 5, 6, 8, 10, MOST_ROWS];
const MOST_ROWS: usize = 12;
/// The latency of a multiply-add, which a tile that is too small waits for.
const LEAST_CYCLES: f64 = 4.0;

/// What the tile must cover, and what else needs registers.
pub struct Needs {
    pub rows: usize,
    pub columns: usize,
    /// Whether rows differ in length, so that no width suits them all.
    pub is_ragged: bool,
    pub lanes: usize,
    /// How many operands are loaded as vectors, and how many are broadcast.
    pub loaded: usize,
    pub broadcast: usize,
}

impl Needs {
    /// The tile's rows, and the vectors in each.
    pub fn tile(&self, registers: usize) -> (usize, usize) {
        let needed = self.columns.div_ceil(self.lanes).max(1);
        let with_rows = |vectors: usize| {
            let spare = registers.saturating_sub((vectors + 1) * self.loaded + self.broadcast);
            ((spare / vectors).clamp(1, MOST_ROWS).min(self.rows.max(1)), vectors)
        };
        let usual = (registers / 8).clamp(1, needed);
        if self.is_ragged || needed >= MANY_TILES * usual {
            return with_rows(usual);
        }
        let lower = |(most, vectors): (usize, usize)| {
            let fewer = ROWS.into_iter().rev().filter(move |&rows| rows < most);
            [most].into_iter().chain(fewer).map(move |rows| (rows, vectors))
        };
        let tiles = (usual.min(2)..=usual).rev().map(with_rows).flat_map(lower);
        tiles.min_by(|a, b| self.cycles(*a).total_cmp(&self.cycles(*b))).expect("there is one")
    }

    /// For one term of all the sums. Rows that are left over run in pairs, and vectors singly.
    fn cycles(&self, (rows, vectors): (usize, usize)) -> f64 {
        let body = |rows: usize, vectors: usize| {
            let loads = (rows * self.broadcast) as f64 + 1.5 * (vectors * self.loaded) as f64;
            (loads.max((rows * vectors) as f64) / 2.0).max(LEAST_CYCLES)
        };
        let width = vectors * self.lanes;
        let (whole, single) = (self.columns / width, (self.columns % width).div_ceil(self.lanes));
        let strip =
            |rows| whole as f64 * body(rows, vectors) + single as f64 * (body(rows, 1) + 1.0);
        (self.rows / rows) as f64 * strip(rows) + (self.rows % rows).div_ceil(2) as f64 * strip(2)
    }
}
