//! Markdown tables.

pub struct Table {
    contestants: Vec<&'static str>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub measure: String,
    pub tree: String,
    /// Ours first. Lower is better.
    pub values: Vec<f64>,
}

impl Table {
    pub fn new(contestants: impl IntoIterator<Item = &'static str>) -> Self {
        Self { contestants: contestants.into_iter().collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, measure: &str, tree: &str, values: impl IntoIterator<Item = f64>) {
        let row = Row {
            measure: measure.into(),
            tree: tree.into(),
            values: values.into_iter().collect(),
        };
        eprintln!("  {measure}, {tree}: {:.3?}", row.values);
        // Beside the other rows of its measure.
        let after = self.rows.iter().rposition(|other| other.measure == measure);
        self.rows.insert(after.map_or(self.rows.len(), |at| at + 1), row);
    }

    /// Prints the table, with a last column of the best of the others divided by the first.
    pub fn print(&self, title: &str, ratio: &str) {
        if self.rows.is_empty() {
            return;
        }
        println!("\n### {title}\n\n| | | {} | {ratio} |", self.contestants.join(" | "));
        println!("|---|---|{}", "--:|".repeat(self.contestants.len() + 1));
        let mut previous = "";
        for Row { measure, tree, values } in &self.rows {
            let best_other = values[1..].iter().copied().fold(f64::INFINITY, f64::min);
            let cells: Vec<_> = values.iter().map(|&value| figure(value)).collect();
            let shown = if measure == previous { "" } else { measure };
            println!(
                "| {shown} | {tree} | {} | {}× |",
                cells.join(" | "),
                figure(best_other / values[0])
            );
            previous = measure;
        }
    }
}

pub fn figure(value: f64) -> String {
    match value {
        _ if !value.is_finite() => "-".to_owned(),
        _ if value >= 100.0 || value.fract() == 0.0 => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}

pub fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
