//! Fills an ordered map or set without `collect`.

/// `collect` sorts first, and compiles a whole sort of its own at every place that calls it. Those
/// lengthen the first build.
pub fn gather<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut gathered = C::default();
    gathered.extend(items);
    gathered
}
