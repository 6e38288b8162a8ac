f() { echo "$1" | wc -l; }
