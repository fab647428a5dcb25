//! A layered layout. An edge that skips layers gets a place of its own in each, so that it runs behind no node.

const SWEEPS: usize = 4;

/// A column and a row.
pub type Cell = (usize, usize);

pub struct Layering {
    /// Each node's cell. One that no edge touches has none.
    pub cells: Vec<Option<Cell>>,
    /// From the needed node to the one that needs it, with each cell on the way, both ends included.
    pub edges: Vec<(usize, usize, Vec<Cell>)>,
}

/// Each node is in a later layer than all that it needs.
pub fn lay_out(layers: &[Vec<usize>], needs: &[Vec<usize>]) -> Layering {
    let mut columns = vec![0; needs.len()];
    for (column, layer) in layers.iter().enumerate() {
        for &node in layer {
            columns[node] = column;
        }
    }
    let mut chains = Vec::new();
    for (node, need) in needs.iter().enumerate().flat_map(|(node, needs)| needs.iter().map(move |&need| (node, need))) {
        let first_waypoint = columns.len();
        columns.extend(columns[need] + 1..columns[node]);
        chains.push([need].into_iter().chain(first_waypoint..columns.len()).chain([node]).collect::<Vec<_>>());
    }
    let mut neighbours = vec![[Vec::new(), Vec::new()]; columns.len()];
    for pair in chains.iter().flat_map(|chain| chain.windows(2)) {
        neighbours[pair[1]][0].push(pair[0]);
        neighbours[pair[0]][1].push(pair[1]);
    }
    let (mut order, mut rows) = (vec![Vec::new(); layers.len()], vec![0; columns.len()]);
    for node in (0..columns.len()).filter(|&node| neighbours[node].iter().any(|side| !side.is_empty())) {
        rows[node] = order[columns[node]].len();
        order[columns[node]].push(node);
    }
    // Each is moved to the mean row of its neighbours, on the left and on the right in turn, so that few lines cross.
    for side in (0..=SWEEPS).map(|sweep| sweep % 2) {
        for column in (0..order.len()).map(|at| if side == 0 { at } else { layers.len() - 1 - at }) {
            let mean = |&node: &usize| {
                let near = &neighbours[node][side];
                (1000 * near.iter().map(|&other| rows[other]).sum::<usize>())
                    .checked_div(near.len())
                    .unwrap_or(1000 * rows[node])
            };
            order[column].sort_by_cached_key(mean);
            order[column].iter().enumerate().for_each(|(row, &node)| rows[node] = row);
        }
    }
    let cell = |node: usize| (columns[node], rows[node]);
    Layering {
        cells: (0..needs.len())
            .map(|node| neighbours[node].iter().any(|side| !side.is_empty()).then(|| cell(node)))
            .collect(),
        edges: chains
            .iter()
            .map(|chain| (chain[0], chain[chain.len() - 1], chain.iter().copied().map(cell).collect()))
            .collect(),
    }
}
