package memory

import "os"

func systemRoom() room { return linuxRoom(os.DirFS("/"), os.Getenv) }
