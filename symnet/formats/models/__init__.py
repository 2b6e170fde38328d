"""Reading models of other libraries, through their public interfaces. Each is imported only when used."""
