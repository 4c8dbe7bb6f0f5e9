type Key = number | string;

/**
 * Makes a test of whether a key comes for the first time. Most sources list rows in the order of
 * their keys. While they do, the lowest and highest so far can tell, at far less than a set costs.
 */
export function newKeys(): (key: Key) => boolean {
  const ordered: Key[] = [];
  let set: Set<Key> | undefined;
  let lowest: Key;
  let highest: Key;
  return (key) => {
    if (set) return set.size < set.add(key).size;
    if (ordered.length === 0) lowest = highest = key;
    else if (key < lowest) lowest = key;
    else if (key > highest) highest = key;
    else {
      set = new Set(ordered.splice(0));
      return set.size < set.add(key).size;
    }
    ordered.push(key);
    return true;
  };
}
