# The statuses are the labels that the host's dashboard shows on the date of the export.
name: Airbnb reservations
required_groups: [booking_id, check_in, status, amount]
columns:
  booking_id:
    [Confirmation code, Bestätigungs-Code, Code de confirmation, Código de confirmación, Codice di conferma,
    Código de confirmação, 確認コード, 确认码]
  check_in: [Start date, Startdatum, Date de début, Fecha de inicio, Data di inizio, Data de início, 開始日, 开始日期]
  check_out: [End date, Enddatum, Date de fin, Fecha de finalización, Data di fine, Data de término, 終了日, 截止日期]
  nights: ["# of nights", Anzahl der Nächte, "# des nuits", Número de noches, N.º de noches, N. di notti, Nº de noites, 宿泊日数]
  amount: [Earnings, Einkünfte, Revenus, Ganancias, Ingresos, Guadagni, Ganhos, 収入]
  status: [Status, Statut, Estado, Stato, ステータス]
  booked_at: [Booked, Gebucht, Réservée, Reservada, Prenotata, Reservado, 予約済み]
guest_headers:
  [Guest name, Name des Gastes, Nom du voyageur, Nombre del huésped, Nombre de la persona, "Nome dell'ospite", Nome do hóspede,
   ゲスト名]
statuses:
  valid:
    [Review guest, Review guest - Expires soon, Awaiting guest review, Arriving soon, Arriving today, Arriving tomorrow,
     Checking out today, Okay, Aktueller Gast, Früherer Gast, Gast bewerten, Gast bewertet, Gast bewerten – läuft bald ab,
     Ancien voyageur, Séjour en cours, "Départ aujourd'hui", Laissez un commentaire sur le voyageur,
     En attente de commentaire du voyageur, Estadía en curso, Se va hoy, Evaluá al huésped, Ospite precedente,
     Hóspede anterior, 過去のゲスト]
  cancelled:
    [Canceled by Airbnb, Cancelled by Airbnb, Annulée par le voyageur, Cancelación por parte del viajero,
     "Cancellata dall'ospite", ゲストによりキャンセル済み]
  tentative: [Trip requested]
