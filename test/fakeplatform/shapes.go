package fakeplatform

// TriggerToken is the secret in the URL that fires a trigger.
const TriggerToken = "trg_7c1d9e3fa2b84c65d0e1f2a3b4c5d6e7"

func (p *Primitive) versionID(number string) string { return p.ID + "-" + number }

// row is a primitive as its kind's list shows it. Each kind marks the live
// version in its own way, and only in the way that lua-cli reads.
func (p *Primitive) row() object {
	row := object{"id": p.ID, "name": p.Name, "description": "", "active": !p.Disabled}
	versions := []object{}
	for _, v := range p.Versions {
		entry := object{"id": p.versionID(v.Number), "version": v.Number, "createdAt": v.Created}
		live := v.Number == p.Live
		switch p.Kind {
		case Skills, Devices, DeviceTriggers, Voices:
			entry["active"] = live
		case Preprocessors, Postprocessors:
			entry["versionId"], entry["isActive"] = entry["id"], live
		case Jobs, Workflows:
			if live {
				row["activeVersion"] = entry
			}
		}
		versions = append(versions, entry)
	}
	row["versions"] = versions
	if p.Live != "" && p.Kind != Skills {
		row["activeVersionId"] = p.versionID(p.Live)
	}
	if p.Kind == Triggers {
		row["url"] = "https://triggers.example.com/" + TriggerToken
	}
	return row
}

// history is the reply of a primitive's versions route.
func (p *Primitive) history() any {
	versions := []object{}
	for _, v := range p.Versions {
		id := p.versionID(v.Number)
		entry := object{"version": v.Number, "createdBy": UserID, "createdByEmail": Email}
		switch p.Kind {
		case Skills:
			entry["skillId"], entry["createdDate"], entry["isCurrent"] = id, v.Created, v.Number == p.Live
		case Webhooks:
			entry["webhookId"], entry["createdAt"] = id, v.Created
		case Preprocessors, Postprocessors:
			entry["versionId"], entry["createdAt"] = id, v.Created
		case Jobs, Workflows:
			entry["id"], entry["createdAt"] = id, v.Created
		default:
			entry["id"], entry["createdAt"], entry["isActive"] = id, v.Created, v.Number == p.Live
		}
		versions = append(versions, entry)
	}
	if p.Kind == Jobs || p.Kind == Workflows {
		return versions
	}
	body := object{"versions": versions}
	if p.Live != "" {
		body["activeVersionId"] = p.versionID(p.Live)
	}
	return body
}
