//! Fills an ordered map or set without `collect`.

/// `collect` sorts first, and compiles a whole sort of its own at every place that calls it. That
/// came to a tenth of this crate's build.
pub fn gather<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut gathered = C::default();
    gathered.extend(items);
    gathered
}
