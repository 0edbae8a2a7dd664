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
	k.iopub.publish(req.message, "shutdown_reply", reply) // tells the other clients
	k.stop()
	return reply, nil
}

func commInfo(context.Context, request) (object, error) {
	return object{"status": "ok", "comms": object{}}, nil
}

// refuseComm closes a comm at once, as the kernel has no comm targets.
func (k *kernel) refuseComm(_ context.Context, req request) (object, error) {
	var content struct {
		ID string `json:"comm_id"`
	}
	if err := req.parse(&content); err != nil {
		return nil, err
	}
	k.iopub.publish(req.message, "comm_close", object{"comm_id": content.ID, "data": object{}})
	return nil, nil
}
