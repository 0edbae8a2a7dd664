package kernel

import "context"

func (k *kernel) kernelInfo(context.Context, request) (object, error) {
	return object{
		"status":                 "ok",
		"protocol_version":       protocolVersion,
		"implementation":         k.info.Implementation,
		"implementation_version": k.info.Version,
		"language_info": object{
			"name":           k.info.Language,
			"version":        k.info.LanguageVersion,
			"mimetype":       k.info.MIMEType,
			"file_extension": k.info.FileExtension,
		},
		"banner":             k.info.Banner,
		"help_links":         []object{},
		"debugger":           false,
		"supported_features": []string{},
	}, nil
}

func (k *kernel) interruptRequest(context.Context, request) (object, error) {
	k.interrupt()
	return object{"status": "ok"}, nil
}

// shutdown ends the kernel either way: on a restart the client launches another.
func (k *kernel) shutdown(_ context.Context, req request) (object, error) {
	var content struct {
		Restart bool `json:"restart"`
	}
	if err := req.parse(&content); err != nil {
		return nil, err
	}
	reply := object{"status": "ok", "restart": content.Restart}
	k.closeComms(func(*comm) bool { return true })        // or their widgets would stay on the page, dead
	k.iopub.publish(req.message, "shutdown_reply", reply) // tells the other clients
	k.stop()
	return reply, nil
}
