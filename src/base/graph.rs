//! Ordering things that need each other: tasks in a plan, or changes in a project.

use petgraph::{
    algo::{astar, kosaraju_scc, toposort},
    graph::{DiGraph, NodeIndex},
};

/// Groups nodes so that each comes after all that it needs, in the order given within a layer.
/// The error is a cycle, with its first node repeated at the end.
pub fn layers(needs: &[Vec<usize>]) -> Result<Vec<Vec<usize>>, Vec<usize>> {
    let mut graph = DiGraph::<(), (), usize>::default();
    for _ in needs {
        graph.add_node(());
    }
    graph.extend_with_edges(
        needs.iter().enumerate().flat_map(|(node, needs)| needs.iter().map(move |&need| (node, need))),
    );
    let order = toposort(&graph, None).map_err(|_| cycle(&graph))?;
    let mut depths = vec![0; needs.len()];
    for node in order.into_iter().rev().map(NodeIndex::index) {
        depths[node] = needs[node].iter().map(|&need| depths[need] + 1).max().unwrap_or(0);
    }
    let mut layers = vec![Vec::new(); depths.iter().max().map_or(0, |deepest| deepest + 1)];
    for (node, depth) in depths.into_iter().enumerate() {
        layers[depth].push(node);
    }
    Ok(layers)
}

fn cycle(graph: &DiGraph<(), (), usize>) -> Vec<usize> {
    let around = |component: Vec<NodeIndex<usize>>| {
        let start = *component.iter().min()?;
        let (_, path) = astar(graph, start, |node| graph.contains_edge(node, start), |_| 1, |_| 0)?;
        Some(path.into_iter().chain([start]).map(NodeIndex::index).collect())
    };
    let cyclic = |component: &Vec<_>| component.len() > 1 || graph.contains_edge(component[0], component[0]);
    kosaraju_scc(graph).into_iter().find(cyclic).and_then(around).unwrap_or_default()
}
