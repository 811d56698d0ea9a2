// A list comprehension keeps the nulls that collect() would drop.
{values: [it IN page | it.@name], types: []}
